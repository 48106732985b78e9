void roll_call_host(int *count, int threads)
{
    *count += threads;
}
