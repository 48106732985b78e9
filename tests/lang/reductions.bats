#!/usr/bin/env bats
# sum, max and min over a range; named subscripts; randn.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

@test "a range has both its ends, may be empty, and may depend on the element" {
    record 'int a[5] = {3, -1, 4, -1, 5}, k = 100, m[2][3] = i' \
        'int sums[5] = sum(k = 0..i, a[k]), back[5] = sum(k = 0..4 - i, a[k]), tails[5] = min(k = i..4, a[k])' \
        'int rows[2] = max(k = 0..2, m[i][k]), near[5] = sum(k = -1..1, i + k >= 0 && i + k < 5 ? a[i + k] : 0)' \
        'int guarded[5] = sum(k = 0..1, i > 0 ? a[i - 1] : 0), none[2] = max(k = 1..i, a[i - 1])' \
        'show sums, back, tails, rows, near, guarded, none' \
        'show sum(k = 1..k, k), sum(k = 1..0, 1), sum(r = 0..1, c = 0..r, m[r][c]), max(2, 7), max(k = 1..0, 1.5)'
    assert_shown '3,2,6,5,10 10,5,6,2,3 -1,-1,-1,-1,5 2,5 2,6,2,8,4 0,6,-2,8,-2 -2147483648,3 5050 0 7 7 -inf'
}

@test "sums that cross the borders of chunks agree with their closed forms" {
    record 'int a[700] = sum(k = 0..i % 300, k + i % 7) - (i % 300 + 1) * (i % 300 + 2 * (i % 7)) / 2' \
        'int b[40][30] = sum(r = 0..row, sum(c = 0..col, r)) - (col + 1) * row * (row + 1) / 2' \
        'show max(k = 0..699, abs(a[k])), max(k = 0..1199, abs(b[k])), sum(k = 1..100000, k)'
    assert_shown '0 0 5000050000'
}

# Without sharing, each of these has 10^10 terms or more, and the test reaches its time limit.
@test "the sum of a row is computed once, and a running sum continues" {
    record 'int n = 100000; float x[2][n] = 1' \
        'double a[2][n] = exp(x - max(k = 0..n - 1, x[row][k])) / sum(k = 0..n - 1, exp(x[row][k] - max(j = 0..n - 1, x[row][j])))' \
        'float b[2 * n] = sum(k = 0..n - 1, x[i / n * n + k]), c[2 * n] = sum(k = 0..i, x[k])' \
        'show a[1][5] * n, b[n + 5], c[2 * n - 1]'
    assert_shown '1 100000 200000'
}

@test "an assignment may name the subscripts, unless those names have values" {
    record 'int a[2][1][1][3], r = 1; a[b][h][y][x] = 10 * b + x; int v[2] = 0; v[r] = r; show a, v'
    assert_shown '0,1,2,10,11,12 0,1'
}

@test "randn is normal, and gives the same numbers everywhere" {
    record 'int n = 100000; double x[n] = randn()' 'show x[0..1]' \
        'show fabs(sum(k = 0..n - 1, x[k]) / n) < 0.01, fabs(sum(k = 0..n - 1, x[k] * x[k]) / n - 1) < 0.02' \
        'show abs(sum(k = 0..n - 1, fabs(x[k]) > 2) - 4550) < 250'
    assert_shown '0.3370062636593751,0.39282152186481817 1 1 1'
}

@test "a bad range is refused" {
    refuses 'int a[4] = 0, m[2][2] = 0' \
        'sum(a)' 'a range, as in sum(k = 0..n - 1, a[k])' \
        'sum(k = 0..4, a[k])' 'index 4 is outside' \
        'sum(k = 0..1.5, k)' 'must be integers' \
        'sum(k = 0..3, rand())' 'inside a range' \
        'sum(k = 0..3, 1) + k' '`k` is not declared' \
        'expect m[r] = 0' 'a name for each of its subscripts' \
        'expect m[r][0] = 0' 'a name of its own' \
        'a[nn] = 1' '`nn` is not declared'
}
