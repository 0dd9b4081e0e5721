// Summed-area table of an image, and its transpose
// sizes: h=2000 w=3000 calls=10; small: h=41 w=67 calls=2
#include "harness.h"

static void kernel(int h, int w, uint8_t in[h][w], float sum[h][w], float turned[w][h])
{
#pragma scop
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            sum[y][x] = (x > 0 ? sum[y][x - 1] : 0.0f) + in[y][x];
    for (int x = 0; x < w; x++)
        for (int y = 1; y < h; y++)
            sum[y][x] += sum[y - 1][x];
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            turned[x][y] = sum[y][x];
#pragma endscop
}

int main(int argc, char **argv)
{
    int h = argument(argc, argv, 1);
    int w = argument(argc, argv, 2);
    int calls = argument(argc, argv, 3);
    uint8_t (*in)[w] = bytes((size_t)h * w, 0, 256);
    float (*sum)[w] = floats((size_t)h * w, 0, 1);
    float (*turned)[h] = floats((size_t)w * h, 0, 1);

    TIMED(calls, kernel, h, w, in, sum, turned);
    emit(sum);
    emit(turned);
    return 0;
}
