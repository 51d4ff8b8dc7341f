#if RUNG == 0
// Odd vertices on one side, even vertices on the other.
#elif RUNG == 1
// Greedy: put each vertex opposite its heavier placed neighbours.
#elif RUNG == 2
// Greedy start, then flip single vertices while the cut grows.
#else
// Greedy start, then annealing over single flips.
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
const double START_TEMP = 8;
const int SEED = 1;

unsigned long long state = 0x9E3779B97F4A7C15ULL * SEED;
int randomBelow(int bound) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 20) % bound;
}

#endif
struct Edge {
    int to, weight;
};

int main() {
    int n, m;
    scanf("%d %d", &n, &m);
    vector<vector<Edge>> edges(n);
    for (int i = 0; i < m; i++) {
        int u, v, w;
        scanf("%d %d %d", &u, &v, &w);
        edges[u - 1].push_back({v - 1, w});
        edges[v - 1].push_back({u - 1, w});
    }

#if RUNG == 0
    vector<int> side(n);
    for (int v = 0; v < n; v++) side[v] = v % 2 ? 1 : -1;
#else
    vector<int> side(n);  // +1 or -1, and 0 until placed
    auto pull = [&](int v) {
        int sum = 0;
        for (Edge e : edges[v]) sum += e.weight * side[e.to];
        return sum;
    };
    for (int v = 0; v < n; v++) side[v] = pull(v) > 0 ? -1 : 1;
#endif
#if RUNG == 2

    for (int pass = 0; pass < PASSES; pass++)
        for (int v = 0; v < n; v++) {
            int gain = side[v] * pull(v);
            if (gain >= 0) side[v] = -side[v];  // ties too, to cross plateaus
        }
#elif RUNG == 3

    for (int it = 0; it < ITERATIONS; it++) {
        double temp = START_TEMP * (1 - (double)it / ITERATIONS);
        int v = randomBelow(n);
        int gain = side[v] * pull(v);
        if (gain >= 0 || randomBelow(1000000) < 1e6 * exp(gain / temp))
            side[v] = -side[v];
    }
#endif

    for (int v = 0; v < n; v++) printf("%d ", side[v] > 0);
    printf("\n");
}
