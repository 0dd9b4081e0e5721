// Unsharp mask of an 8-bit image, with the border pixels repeated
// sizes: h=1500 w=2000 calls=10; small: h=41 w=67 calls=2
#include "harness.h"

#define CLAMP(x, top) ((x) < 0 ? 0 : (x) > (top) ? (top) : (x))

static void kernel(int h, int w, uint8_t in[h][w], uint8_t out[h][w])
{
#pragma scop
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int sum = 0;
            for (int p = -1; p <= 1; p++)
                for (int q = -1; q <= 1; q++)
                    sum += in[CLAMP(y + p, h - 1)][CLAMP(x + q, w - 1)];
            int value = 2 * in[y][x] - sum / 9;
            out[y][x] = (uint8_t)CLAMP(value, 255);
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int h = argument(argc, argv, 1);
    int w = argument(argc, argv, 2);
    int calls = argument(argc, argv, 3);
    uint8_t (*in)[w] = bytes((size_t)h * w, 0, 256);
    uint8_t (*out)[w] = bytes((size_t)h * w, 0, 256);

    TIMED(calls, kernel, h, w, in, out);
    emit(out);
    return 0;
}
