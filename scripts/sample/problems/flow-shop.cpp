#if RUNG == 0
// Longest job first.
#elif RUNG == 1
// Palmer's rule: jobs that are short early and long late go first.
#elif RUNG == 2
// NEH: insert each job, longest first, where it delays the schedule least.
#else
// Iterated greedy: NEH, then repeatedly take out a few jobs and reinsert them.
#endif
#include <algorithm>
#include <cstdio>
#include <vector>
using namespace std;

#if RUNG == 3
const int ROUNDS = 100;
const int REMOVED = 4;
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
    vector<vector<int>> p(n, vector<int>(m));
    vector<int> priority(n), order(n);
    for (int job = 0; job < n; job++) {
        order[job] = job;
        for (int k = 0; k < m; k++) {
            scanf("%d", &p[job][k]);
#if RUNG == 1
            priority[job] += (2 * k - m + 1) * p[job][k];
#else
            priority[job] += p[job][k];
#endif
        }
    }
    stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return priority[a] > priority[b];
    });
#if RUNG >= 2

    auto makespan = [&](const vector<int>& jobs) {
        int done[11] = {};
        for (int job : jobs)
            for (int k = 0; k < m; k++)
                done[k + 1] = max(done[k + 1], done[k]) + p[job][k];
        return done[m];
    };
    auto insertBest = [&](vector<int>& jobs, int job) {
        jobs.insert(jobs.begin(), job);
        vector<int> trial = jobs;
        int best = makespan(jobs);
        for (size_t i = 1; i < trial.size(); i++) {
            swap(trial[i - 1], trial[i]);
            int time = makespan(trial);
            if (time < best) best = time, jobs = trial;
        }
    };
    vector<int> built;
    for (int job : order) insertBest(built, job);
    order = built;
#endif
#if RUNG == 3

    for (int round = 0; round < ROUNDS; round++) {
        vector<int> next = order, removed;
        for (int r = 0; r < REMOVED; r++) {
            int i = randomBelow(next.size());
            removed.push_back(next[i]);
            next.erase(next.begin() + i);
        }
        for (int job : removed) insertBest(next, job);
        if (makespan(next) <= makespan(order)) order = next;
    }
#endif

    for (int job : order) printf("%d ", job + 1);
    printf("\n");
}
