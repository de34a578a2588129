// Just enough of CUDA to run one block of a kernel on the CPU, with a real thread for each of its threads.
#include <algorithm>
#include <atomic>
#include <barrier>
#include <cmath>
#include <deque>
#include <thread>
#include <vector>

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(threads, blocks)

using std::max, std::min;
struct Index { int x; };
thread_local Index threadIdx;
constexpr Index blockIdx{0}, gridDim{1};

static std::deque<std::barrier<>> barriers;  // The block's, then one for each warp.
static float exchanged[1024];

inline void __syncthreads() { barriers[0].arrive_and_wait(); }

inline float __shfl_xor_sync(unsigned, float value, int mask) {
    auto& warp = barriers[1 + threadIdx.x / 32];
    exchanged[threadIdx.x] = value;
    warp.arrive_and_wait();
    value = exchanged[threadIdx.x ^ mask];
    warp.arrive_and_wait();
    return value;
}

template <class Number> void atomicAdd(Number* sum, Number value) { std::atomic_ref(*sum) += value; }

extern "C" void learn(float*, float*, const int*, const int*, const int*, const float*, int, double*);

extern "C" void launch(int threads, float* inputs, float* outputs, const int* words, const int* windows,
                       const int* negatives, const float* rates, int positions, double* loss) {
    barriers.clear();
    barriers.emplace_back(threads);
    for (int warp = 0; warp < threads / 32; ++warp) barriers.emplace_back(32);
    std::vector<std::jthread> block;
    for (int thread = 0; thread < threads; ++thread) {
        block.emplace_back([=] {
            threadIdx.x = thread;
            learn(inputs, outputs, words, windows, negatives, rates, positions, loss);
        });
    }
}
