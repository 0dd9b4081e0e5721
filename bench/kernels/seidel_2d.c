void seidel_2d(int steps, int n, double A[n][n])
{
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                A[i][j] = 0.2 * (A[i][j] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j] + A[i][j - 1]);
}
