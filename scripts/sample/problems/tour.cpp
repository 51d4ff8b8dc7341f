#if RUNG == 0
// Visit the cities from left to right.
#elif RUNG == 1
// Nearest neighbour.
#elif RUNG == 2
// Nearest neighbour, then 2-opt until no move helps.
#elif RUNG == 3
// Nearest neighbour, then annealing over random 2-opt moves.
#else
// Annealing over 2-opt moves that join a city to a close neighbour.
#endif
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>
using namespace std;

#if RUNG == 2
const int FIRST_CITY = 0;

#elif RUNG >= 3
const int ITERATIONS = 200000;
const double START_TEMP = 30;
#endif
#if RUNG == 4
const int NEIGHBOURS = 8;
#endif
#if RUNG >= 3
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
    int n;
    scanf("%d", &n);
    vector<int> x(n), y(n), tour(n);
    for (int i = 0; i < n; i++) {
        scanf("%d %d", &x[i], &y[i]);
        tour[i] = i;
    }

#if RUNG == 0
    stable_sort(tour.begin(), tour.end(), [&](int a, int b) {
        return x[a] < x[b];
    });
#else
    vector<vector<int>> d(n, vector<int>(n));
    for (int a = 0; a < n; a++)
        for (int b = 0; b < n; b++)
            d[a][b] = lround(hypot(x[a] - x[b], y[a] - y[b]));

#endif
#if RUNG == 2
    swap(tour[0], tour[FIRST_CITY]);
#endif
#if RUNG >= 1
    for (int i = 1; i < n; i++) {
        int from = tour[i - 1], nearest = i;
        for (int j = i + 1; j < n; j++)
            if (d[from][tour[j]] < d[from][tour[nearest]]) nearest = j;
        swap(tour[i], tour[nearest]);
    }
#endif
#if RUNG == 2

    for (bool improved = true; improved;) {
        improved = false;
        for (int i = 0; i < n; i++)
            for (int j = i + 2; j < n; j++) {
                int a = tour[i], b = tour[i + 1], c = tour[j], e = tour[(j + 1) % n];
                if (d[a][c] + d[b][e] >= d[a][b] + d[c][e]) continue;
                reverse(tour.begin() + i + 1, tour.begin() + j + 1);
                improved = true;
            }
    }
#elif RUNG == 4

    vector<vector<int>> closest(n, tour);
    for (int a = 0; a < n; a++)
        stable_sort(closest[a].begin(), closest[a].end(), [&](int b, int c) {
            return d[a][b] < d[a][c];
        });
    vector<int> position(n);
    for (int i = 0; i < n; i++) position[tour[i]] = i;
#endif
#if RUNG >= 3

    for (int it = 0; it < ITERATIONS; it++) {
        double temp = START_TEMP * (1 - (double)it / ITERATIONS);
#endif
#if RUNG == 3
        int i = randomBelow(n), j = randomBelow(n);
#elif RUNG == 4
        int i = randomBelow(n);
        int j = position[closest[tour[i]][1 + randomBelow(NEIGHBOURS)]];
        if (randomBelow(2)) i = (i + n - 1) % n, j = (j + n - 1) % n;
#endif
#if RUNG >= 3
        if (i > j) swap(i, j);
        if (j - i < 2) continue;
        int a = tour[i], b = tour[i + 1], c = tour[j], e = tour[(j + 1) % n];
        int delta = d[a][c] + d[b][e] - d[a][b] - d[c][e];
        if (delta > 10 * temp) continue;
        if (delta > 0 && randomBelow(1000000) >= 1e6 * exp(-delta / temp)) continue;
        reverse(tour.begin() + i + 1, tour.begin() + j + 1);
#endif
#if RUNG == 4
        for (int k = i + 1; k <= j; k++) position[tour[k]] = k;
#endif
#if RUNG >= 3
    }
#endif

    for (int city : tour) printf("%d ", city + 1);
    printf("\n");
}
