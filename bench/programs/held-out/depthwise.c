// Depthwise 3 x 3 convolution with zero padding
// sizes: channels=96 h=112 w=112 calls=40; small: channels=5 h=41 w=67 calls=2
#include "harness.h"

static void kernel(int channels, int h, int w, float in[channels][h][w], float weight[channels][3][3],
                   float out[channels][h][w])
{
#pragma scop
    for (int c = 0; c < channels; c++)
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++) {
                float sum = 0.0f;
                for (int p = 0; p < 3; p++)
                    for (int q = 0; q < 3; q++)
                        if (y + p >= 1 && y + p <= h && x + q >= 1 && x + q <= w)
                            sum += weight[c][p][q] * in[c][y + p - 1][x + q - 1];
                out[c][y][x] = sum;
            }
#pragma endscop
}

int main(int argc, char **argv)
{
    int channels = argument(argc, argv, 1);
    int h = argument(argc, argv, 2);
    int w = argument(argc, argv, 3);
    int calls = argument(argc, argv, 4);
    float (*in)[h][w] = floats((size_t)channels * h * w, -1, 1);
    float (*weight)[3][3] = floats((size_t)channels * 3 * 3, -1, 1);
    float (*out)[h][w] = floats((size_t)channels * h * w, -1, 1);

    TIMED(calls, kernel, channels, h, w, in, weight, out);
    emit(out);
    return 0;
}
