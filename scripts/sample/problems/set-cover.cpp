#if RUNG == 0
// Buy every set, in input order, that covers something new.
#elif RUNG == 1
// Greedy by cost per newly covered element.
#elif RUNG == 2
// Greedy cover, then drop the sets that became redundant.
#else
// Greedy cover, then repeatedly remove a few sets and repair.
#endif
#include <cstdio>
#include <vector>
using namespace std;

#if RUNG == 3
const int ROUNDS = 20;
const int REMOVED_PERCENT = 20;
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
    vector<int> cost(m), chosen(m), covered(n);
    vector<vector<int>> members(m);
    for (int s = 0; s < m; s++) {
        int k;
        scanf("%d %d", &cost[s], &k);
        members[s].resize(k);
        for (int& e : members[s]) scanf("%d", &e), e--;
    }

    int total = 0;
    auto toggle = [&](int s) {
        int sign = chosen[s] ? -1 : 1;
        chosen[s] += sign;
        total += sign * cost[s];
        for (int e : members[s]) covered[e] += sign;
    };
    auto coveredExactly = [&](int s, int times) {
        int count = 0;
        for (int e : members[s]) count += covered[e] == times;
        return count;
    };
#if RUNG == 0

    for (int s = 0; s < m; s++)
        if (coveredExactly(s, 0) > 0) toggle(s);
#else
    auto complete = [&] {
        while (true) {
            int best = -1, bestGain = 0;
            for (int s = 0; s < m; s++) {
                int gain = coveredExactly(s, 0);
                if (gain > 0 && (best < 0 || gain * cost[best] > bestGain * cost[s]))
                    best = s, bestGain = gain;
            }
            if (best < 0) break;
            toggle(best);
        }
#endif
#if RUNG >= 2
        for (int s = 0; s < m; s++)
            if (chosen[s] && coveredExactly(s, 1) == 0) toggle(s);
#endif
#if RUNG >= 1
    };
    complete();
#endif
#if RUNG == 3

    for (int round = 0; round < ROUNDS; round++) {
        vector<int> before = chosen;
        int totalBefore = total;
        for (int s = 0; s < m; s++)
            if (chosen[s] && randomBelow(100) < REMOVED_PERCENT) toggle(s);
        complete();
        if (total <= totalBefore) continue;
        for (int s = 0; s < m; s++)
            if (chosen[s] != before[s]) toggle(s);
    }
#endif

    for (int flag : chosen) printf("%d ", flag);
    printf("\n");
}
