void reverse_pieces_host(int *a, int n)
{
    for (int start = 0; start < n; start += 256) {
        int last = start + 255 < n ? start + 255 : n - 1;
        for (int left = start, right = last; left < right; left++, right--) {
            int kept = a[left];
            a[left] = a[right];
            a[right] = kept;
        }
    }
}
