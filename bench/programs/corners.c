// Harris response of an image, in stages
// sizes: h=1500 w=2000 calls=15; small: h=41 w=67 calls=2
#include "harness.h"

static void kernel(int h, int w, float in[h][w], float gx[h][w], float gy[h][w], float out[h][w])
{
#pragma scop
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++) {
            gx[y][x] = in[y][x + 1] - in[y][x - 1];
            gy[y][x] = in[y + 1][x] - in[y - 1][x];
        }
    for (int y = 2; y < h - 2; y++)
        for (int x = 2; x < w - 2; x++) {
            float xx = 0.0f, xy = 0.0f, yy = 0.0f;
            for (int p = -1; p <= 1; p++)
                for (int q = -1; q <= 1; q++) {
                    xx += gx[y + p][x + q] * gx[y + p][x + q];
                    xy += gx[y + p][x + q] * gy[y + p][x + q];
                    yy += gy[y + p][x + q] * gy[y + p][x + q];
                }
            out[y][x] = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int h = argument(argc, argv, 1);
    int w = argument(argc, argv, 2);
    int calls = argument(argc, argv, 3);
    float (*in)[w] = floats((size_t)h * w, 0, 1);
    float (*gx)[w] = floats((size_t)h * w, 0, 1);
    float (*gy)[w] = floats((size_t)h * w, 0, 1);
    float (*out)[w] = floats((size_t)h * w, 0, 1);

    TIMED(calls, kernel, h, w, in, gx, gy, out);
    emit(gx);
    emit(gy);
    emit(out);
    return 0;
}
