// One fused CBOW step for each batch of a plan: the same step as _cpu_kernel.py takes.
//
// A block takes a batch, and each thread one column of every row that the batch touches. So a row is read and written
// in whole cache lines, the hidden vectors and errors stay in registers, and only the scores cross between threads.
// Blocks share rows, and the processors' L1 caches are not coherent. So reads are volatile, which takes them past L1,
// and steps are added atomically. Each block's step is then a little stale, so the host runs only a few at once.
//
// Loops over targets are not unrolled, since their values would no longer fit the registers.
//
// The host defines BITS, DIM, WIDTH, THREADS, WINDOW, NEGATIVES, DRAWN and BATCH.

static_assert(BATCH == 16, "sum_over_warp halves a batch four times");
constexpr int TARGETS = NEGATIVES + 1, RUN = BATCH + 2 * WINDOW;

__device__ float seen(const volatile float* table, int word, int column) {
    if (column >= DIM) return 0.0f;
    const float value = table[(size_t)word * WIDTH + column];
    if (BITS == 1) return copysignf(1.0f / 3, value);
    if (BITS == 2) return copysignf(fabsf(value) > 0.5f ? 0.75f : 0.25f, value);
    return value;
}

__device__ void add(float* table, int word, int column, float step) {
    atomicAdd(&table[(size_t)word * WIDTH + column], step);
}

// Sums each of 16 values over a warp in 16 exchanges, not 80. Lanes 2i and 2i + 1 get the sum of value i.
__device__ float sum_over_warp(float (&values)[BATCH], int lane) {
#pragma unroll
    for (int half = BATCH / 2; half > 0; half /= 2) {
        const bool upper = lane & 2 * half;
#pragma unroll
        for (int i = 0; i < half; ++i) {
            const float kept = upper ? values[i + half] : values[i], given = upper ? values[i] : values[i + half];
            values[i] = kept + __shfl_xor_sync(0xffffffff, given, 2 * half);
        }
    }
    return values[0] + __shfl_xor_sync(0xffffffff, values[0], 1);
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) learn(
    float* inputs, float* outputs, const int* words, const int* windows, const int* negatives, const float* rates,
    int positions, double* loss
) {
    __shared__ unsigned contexts[RUN];  // Bit i says that this word of the run is in the window of position i.
    __shared__ float shares[BATCH];
    __shared__ float scores[TARGETS][BATCH];  // Row 0 is each position's own word. They become the gradients.
    const int column = threadIdx.x, lane = column % 32;
    float own_loss = 0;

    for (int batch = blockIdx.x; batch * BATCH < positions; batch += gridDim.x) {
        const int start = batch * BATCH, size = min(BATCH, positions - start);
        const int first = max(start - WINDOW, 0), run = min(start + size + WINDOW, positions) - first;
        const int* drawn = negatives + (size_t)batch * DRAWN;

        __syncthreads();
        for (int row = column; row < run; row += THREADS) {
            unsigned bits = 0;
            for (int i = 0; i < size; ++i) {
                const int at = first + row, own = start + i;
                bits |= unsigned(windows[2 * own] <= at && at < windows[2 * own + 1] && at != own) << i;
            }
            contexts[row] = bits;
        }
        if (column < BATCH) {
            const int own = start + column;
            shares[column] = column < size ? 1.0f / (windows[2 * own + 1] - windows[2 * own] - 1) : 0.0f;
        }
        for (int cell = column; cell < TARGETS * BATCH; cell += THREADS) scores[cell / BATCH][cell % BATCH] = 0;
        __syncthreads();

        float hidden[BATCH] = {}, errors[BATCH];
        for (int row = 0; row < run; ++row) {
            const unsigned bits = contexts[row];
            const float value = bits ? seen(inputs, words[first + row], column) : 0.0f;
#pragma unroll
            for (int i = 0; i < BATCH; ++i) hidden[i] += bits >> i & 1 ? value : 0.0f;
        }
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            hidden[i] *= shares[i];
            errors[i] = i < size ? seen(outputs, words[start + i], column) : 0.0f;
        }

#pragma unroll 1
        for (int target = 0; target < TARGETS; ++target) {
            const float noise = target ? seen(outputs, drawn[target - 1], column) : 0.0f;
            float products[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i) products[i] = hidden[i] * (target ? noise : errors[i]);
            const float sum = sum_over_warp(products, lane);
            if (lane % 2 == 0) atomicAdd(&scores[target][lane / 2], sum);
        }
        __syncthreads();

        for (int cell = column; cell < TARGETS * BATCH; cell += THREADS) {
            const int target = cell / BATCH, i = cell % BATCH;
            const bool counts = i < size && (target == 0 || drawn[target - 1] != words[start + i]);
            const float sign = target ? -1.0f : 1.0f, odds = expf(fminf(fmaxf(-sign * scores[target][i], -8.0f), 8.0f));
            scores[target][i] = counts ? sign * rates[batch] * odds / (1 + odds) : 0.0f;
            own_loss += counts ? log1pf(odds) : 0.0f;
        }
        __syncthreads();
        if (column >= DIM) continue;

        // Every read comes before any write, as a word may be several of the batch's targets.
#pragma unroll
        for (int i = 0; i < BATCH; ++i) errors[i] *= scores[0][i];
#pragma unroll 1
        for (int target = 1; target < TARGETS; ++target) {
            const float noise = seen(outputs, drawn[target - 1], column);
#pragma unroll
            for (int i = 0; i < BATCH; ++i) errors[i] += scores[target][i] * noise;
        }
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            if (i < size) add(outputs, words[start + i], column, scores[0][i] * hidden[i]);
        }
#pragma unroll 1
        for (int target = 1; target < TARGETS; ++target) {
            float step = 0;
#pragma unroll
            for (int i = 0; i < BATCH; ++i) step += scores[target][i] * hidden[i];
            add(outputs, drawn[target - 1], column, step);
        }
        for (int row = 0; row < run; ++row) {
            const unsigned bits = contexts[row];
            float step = 0;
#pragma unroll
            for (int i = 0; i < BATCH; ++i) step += bits >> i & 1 ? errors[i] : 0.0f;
            if (bits) add(inputs, words[first + row], column, step);
        }
    }
    if (own_loss) atomicAdd(loss, (double)own_loss);
}
