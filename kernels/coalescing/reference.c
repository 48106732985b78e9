void drift_host(float *position, const float *velocity, int n)
{
    for (int i = 0; i < 3 * n; i++)
        position[i] += velocity[i];
}
