#if RUNG == 0
// Take every vertex, in input order, that has no chosen neighbour.
#elif RUNG == 1
// Greedy, heaviest vertex first.
#elif RUNG == 2
// Greedy, then insert-and-evict moves under a shrinking loss threshold.
#else
// Greedy, then annealing over insert-and-evict moves.
#endif
#if RUNG >= 1
#include <algorithm>
#endif
#if RUNG == 3
#include <cmath>
#endif
#include <cstdio>
#include <vector>
using namespace std;

#if RUNG == 2
const int PASSES = 2;

#elif RUNG == 3
const int ITERATIONS = 20000;
const double START_TEMP = 20;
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
    int n, m;
    scanf("%d %d", &n, &m);
    vector<int> weight(n), chosen(n), order(n);
    for (int& w : weight) scanf("%d", &w);
    vector<vector<int>> neighbours(n);
    for (int i = 0; i < m; i++) {
        int u, v;
        scanf("%d %d", &u, &v);
        neighbours[u - 1].push_back(v - 1);
        neighbours[v - 1].push_back(u - 1);
    }

    auto blocking = [&](int v) {
        int sum = 0;
        for (int u : neighbours[v]) sum += chosen[u] * weight[u];
        return sum;
    };
    for (int v = 0; v < n; v++) order[v] = v;
#if RUNG >= 1
    stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return weight[a] > weight[b];
    });
#endif
    for (int v : order) chosen[v] = blocking(v) == 0;
#if RUNG == 2

    for (int pass = 0; pass < PASSES; pass++)
        for (int v : order) {
            // A small loss is allowed early on: evictions free other vertices.
            int allowance = 20 * max(0, PASSES - 2 - pass) / PASSES;
            if (chosen[v] || weight[v] + allowance < blocking(v)) continue;
            for (int u : neighbours[v]) chosen[u] = 0;
            chosen[v] = 1;
        }
#elif RUNG == 3

    for (int it = 0; it < ITERATIONS; it++) {
        double temp = START_TEMP * (1 - (double)it / ITERATIONS);
        int v = randomBelow(n);
        if (chosen[v]) continue;
        int gain = weight[v] - blocking(v);
        if (gain < 0 && randomBelow(1000000) >= 1e6 * exp(gain / temp)) continue;
        for (int u : neighbours[v]) chosen[u] = 0;
        chosen[v] = 1;
    }
#endif

    for (int flag : chosen) printf("%d ", flag);
    printf("\n");
}
