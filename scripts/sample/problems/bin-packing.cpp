#if RUNG == 0
// Next fit: open a new bin whenever an item does not fit the current one.
#elif RUNG == 1
// First fit, largest item first.
#elif RUNG == 2
// First fit decreasing, then shuffle whole bins and pack again.
#else
// Fill one bin at a time: the largest item, plus the tightest sampled group.
#endif
#if RUNG >= 1
#include <algorithm>
#endif
#include <cstdio>
#include <vector>
using namespace std;

#if RUNG == 2
const int ROUNDS = 100;
#elif RUNG == 3
const int SAMPLES = 100;
#endif
#if RUNG >= 2
const int SEED = 1;

unsigned long long state = 0x9E3779B97F4A7C15ULL * SEED;
int randomBelow(int bound) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 20) % bound;
}

#endif
int main() {
    int n, capacity;
    scanf("%d %d", &n, &capacity);
    vector<int> size(n), bin(n);
    for (int& s : size) scanf("%d", &s);

#if RUNG == 0
    int current = 0, load = 0;
    for (int item = 0; item < n; item++) {
        if (load + size[item] > capacity) {
            current++;
            load = 0;
        }
        load += size[item];
        bin[item] = current;
    }
#else
    vector<int> order(n);
    for (int i = 0; i < n; i++) order[i] = i;
    stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return size[a] > size[b];
    });

#endif
#if RUNG == 1 || RUNG == 2
    auto firstFit = [&] {
        vector<int> load(n);
        for (int item : order) {
            int b = 0;
            while (load[b] + size[item] > capacity) b++;
            load[b] += size[item];
            bin[item] = b;
        }
    };
    firstFit();
#endif
#if RUNG == 2

    // Items of one bin stay adjacent, so the count can never go up.
    for (int round = 0; round < ROUNDS; round++) {
        vector<int> rank(n);
        for (int b = 0; b < n; b++) rank[b] = randomBelow(100000) * n + b;
        stable_sort(order.begin(), order.end(), [&](int a, int b) {
            return rank[bin[a]] < rank[bin[b]];
        });
        firstFit();
    }
#elif RUNG == 3
    for (int b = 0; !order.empty(); b++) {
        vector<int> best;
        int bestRoom = capacity;
        for (int s = 0; s < SAMPLES && bestRoom > 0; s++) {
            vector<int> group = {order[0]};
            int room = capacity - size[order[0]];
            for (int tries = 0; tries < 6; tries++) {
                int item = order[randomBelow(order.size())];
                if (size[item] > room || count(group.begin(), group.end(), item)) continue;
                group.push_back(item);
                room -= size[item];
            }
            if (room < bestRoom) best = group, bestRoom = room;
        }
        for (int item : best) {
            bin[item] = b;
            order.erase(find(order.begin(), order.end(), item));
        }
    }
#endif

    for (int b : bin) printf("%d ", b + 1);
    printf("\n");
}
