// Calls the function of sections.yaml twice. Prints "right", "wrong", or why it changed nothing.
#include <cstdio>
#include <vector>

extern "C" void sections(int n, int *A, const int **rows, int *D);
extern "C" const char *loom_cuda_error(void);
extern "C" void loom_cuda_release(void);

int main(int, char **argv)
{
    const int n = atoi(argv[1]);
    std::vector<int> values(n * n);
    std::vector<const int *> rows(n);
    for (int e = 0; e < n * n; e++)
        values[e] = e, rows[e / n] = &values[(n - 1 - e / n) * n];
    int *D = nullptr;
    cudaMalloc(&D, n * n * sizeof *D);
    cudaMemcpy(D, values.data(), n * n * sizeof *D, cudaMemcpyHostToDevice);
    for (int call = 0; call < 2; call++) {
        std::vector<int> A(4 * n * n, 7), expected = A;
        sections(n, A.data(), rows.data(), D);
        const char *error = loom_cuda_error();
        for (int i = 0; i < n && !error; i++)
            for (int j = 0; j < n; j++)
                expected[(2 * i + 1) * 2 * n + j + 1] += rows[i][j] + values[j * n + i];
        puts(A != expected ? "wrong" : error ? error : "right");
    }
    loom_cuda_release();
}
