void spell_host(char *letters, char first, int n)
{
    for (int i = 0; i < n; i++)
        letters[i] = (char)(first + i);
}

void ascii_host(char *table, int n)
{
    spell_host(table, 0, n);
}
