/* Loops for GCC's Graphite. The program prints a checksum for each kernel and size. */
#include <stdio.h>

enum { N = 140 };

static unsigned a[N][N], b[N][N], c[N][N], x[N * 3];

#define KERNEL __attribute__((noinline)) static void

KERNEL dense(int n, int m)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            c[i][j] *= 3;
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

KERNEL transposed(int n, int m)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[j][i] += b[j][i] * c[i][j];
}

KERNEL triangular(int n, int m)
{
    for (int j = 0; j < m; j++)
        for (int i = j; i < n; i++)
            a[i][j] += 3 * b[i][j];
}

KERNEL jacobi(int n, int m)
{
    for (int j = 1; j < m - 1; j++)
        for (int i = 1; i < n - 1; i++)
            b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + 5 * a[i][j + 1];
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < m - 1; j++)
            a[i][j] = b[i - 1][j] + 3 * b[i + 1][j] + b[i][j - 1] + b[i][j + 1];
}

KERNEL seidel(int n, int m)
{
    for (int j = 1; j < m - 1; j++)
        for (int i = 1; i < n - 1; i++)
            a[i][j] += 3 * a[i - 1][j + 1] + a[i][j - 1] + 7 * a[i + 1][j];
}

KERNEL strided(int n, int m)
{
    for (int j = 1; j < N; j += 3)
        for (int i = 0; i < n; i++)
            for (int k = 0; k < 40; k += 2)
                a[i][j] = 3 * a[i][j] + b[i][k] + x[2 * i + j] + (unsigned)m;
}

KERNEL backwards(int n, int m)
{
    for (int j = m - 1; j > 0; j--)
        for (int i = N - 1; i >= 0; i -= 2)
            a[i][j - 1] += 3 * a[i][j] + (unsigned)n;
}

KERNEL branches(int n, int m)
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            if (2 * j < i + 5)
                a[i][j] += b[i][j];
            else
                c[i][j] += 3 * b[i][j];
            if (i == 2 * j)
                x[i] += 7;
        }
}

KERNEL unsigned_loops(int n, int m)
{
    for (unsigned j = 0; j < (unsigned)m; j++)
        for (unsigned i = 0; i < (unsigned)n; i++)
            c[i][j] = 5 * c[i][j] + a[i][j];
}

static unsigned long long mix(unsigned long long sum, unsigned value)
{
    return sum * 1000003 + value;
}

int main(void)
{
    static void (*const volatile kernels[])(int, int) = {dense,     transposed, triangular,
                                                         jacobi,    seidel,     strided,
                                                         backwards, branches,   unsigned_loops};
    static const int sizes[] = {0, 1, 2, 5, 51, 52, 103, N};
    enum { N_SIZES = sizeof sizes / sizeof *sizes };
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        for (int s = 0; s < N_SIZES * N_SIZES; s++) {
            unsigned long long sum = (unsigned long long)s;
            for (unsigned i = 0; i < N * N; i++) {
                sum = mix(sum, i);
                a[i / N][i % N] = (unsigned)(sum >> 8);
                b[i / N][i % N] = (unsigned)(sum >> 16);
                c[i / N][i % N] = x[i % (N * 3)] = (unsigned)(sum >> 24);
            }
            kernels[k](sizes[s / N_SIZES], sizes[s % N_SIZES]);
            for (unsigned i = 0; i < N * N; i++)
                sum = mix(mix(mix(mix(sum, a[i / N][i % N]), b[i / N][i % N]), c[i / N][i % N]),
                          x[i % (N * 3)]);
            printf("%zu %d %llx\n", k, s, sum);
        }
    }
    return 0;
}
