/* Smooths the columns of a flat image. */
void smooth(int h, int w, const float *in, float *out)
{
#pragma scop
    for (int x = 0; x < w; x++)
        for (int y = 1; y < h - 1; y++)
            out[y * w + x] = (in[(y - 1) * w + x] + in[(y + 1) * w + x]) / 2;
#pragma endscop
}
