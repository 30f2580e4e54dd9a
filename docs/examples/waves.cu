// A wave on a GPU: an arena over cudaMalloc, and timers that get the time of the kernels they
// launch.
//
//   nvcc -O2 waves.cu $(pkg-config --cflags --libs tinyprof) -o waves
//   ./waves tiny_profiler.device_synchronize_fraction=0.02
#include <tinyprof.hpp>

#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "waves: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

static tp_memory device_memory() {
    tp_memory memory = TP_MEMORY_INIT;
    memory.acquire = [](void *, size_t bytes) -> void * {
        void *chunk = nullptr;
        return cudaMalloc(&chunk, bytes) == cudaSuccess ? chunk : nullptr;
    };
    memory.release = [](void *, void *chunk, size_t) { cudaFree(chunk); };
    memory.zero = [](void *, void *block, size_t bytes) { check(cudaMemset(block, 0, bytes)); };
    return memory;
}

__global__ void accelerate(float *speed, const float *height, int cells) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < cells - 1)
        speed[i] += 0.25F * (height[i - 1] - 2 * height[i] + height[i + 1]);
}

__global__ void advance(float *height, const float *speed, int cells) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < cells)
        height[i] += speed[i];
}

static float *field(tp_arena *arena, int cells) {
    TP_SCOPE("allocate");
    void *block = tp_arena_calloc(arena, cells, sizeof(float));
    if (!block) {
        std::fprintf(stderr, "waves: %s\n", tp_last_error());
        std::exit(1);
    }
    return static_cast<float *>(block);
}

int main(int argc, char **argv) {
    check(cudaFree(nullptr)); // starts CUDA
    const tinyprof::run run(argc, argv);
    if (!run)
        return 1;
    tp_set_device_synchronize([](void *) { check(cudaDeviceSynchronize()); }, nullptr);

    const tinyprof::params waves("waves");
    const int cells = waves.get("cells", 1 << 25), steps = waves.get("steps", 1000);
    const int threads = 256, blocks = (cells + threads - 1) / threads;
    const tinyprof::arena device("device", device_memory());
    float *height = field(device, cells), *speed = field(device, cells), middle = 1;
    check(cudaMemcpy(height + cells / 2, &middle, sizeof middle, cudaMemcpyHostToDevice));

    for (int step = 0; step < steps; step++) {
        TP_BEGIN("accelerate");
        accelerate<<<blocks, threads>>>(speed, height, cells);
        TP_END("accelerate");
        TP_BEGIN("advance");
        advance<<<blocks, threads>>>(height, speed, cells);
        TP_END("advance");
        TP_BEGIN("probe"); // copies four bytes, but first waits for both kernels
        check(cudaMemcpy(&middle, height + cells / 2, sizeof middle, cudaMemcpyDeviceToHost));
        TP_END("probe");
        tp_step();
    }
    check(cudaGetLastError());
    std::printf("height in the middle: %.4f\n", middle);
    tp_arena_free(device, height);
    tp_arena_free(device, speed);
}
