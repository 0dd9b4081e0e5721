void fdtd_2d(int steps, int n, int m, double Ex[restrict n][m], double Ey[restrict n][m],
             double Hz[restrict n][m])
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++)
            for (int j = 1; j < m; j++) {
                Ey[i][j] -= 0.5 * (Hz[i][j] - Hz[i - 1][j]);
                Ex[i][j] -= 0.5 * (Hz[i][j] - Hz[i][j - 1]);
            }
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < m - 1; j++)
                Hz[i][j] -= 0.7 * (Ex[i][j + 1] - Ex[i][j] + Ey[i + 1][j] - Ey[i][j]);
    }
}
