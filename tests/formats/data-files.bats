#!/usr/bin/env bats
# Reading and saving .npy, .csv and .txt.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers
load npy-helpers

@test "save writes NumPy's format byte for byte" {
    play 'short m[2][2] = {1, -2, 3, 256}' 'save m "m.npy"'
    npy wanted.npy '<i2' False '(2, 2)' '\x01\x00\xfe\xff\x03\x00\x00\x01'
    cmp m.npy wanted.npy
}

@test "every type comes back from every format bit for bit" {
    statements=() count=0
    for type in char 'unsigned char' short 'unsigned short' int unsigned 'long long' \
        'unsigned long long' half float double; do
        case $type in
        half | float | double) values='i == 0 ? -0.0 : i == 1 ? INFINITY : rand(-1.0, 1.0) / 3' ;;
        *) values='i * 0x9e3779b97f4a7c15' ;;
        esac
        count=$((count + 1))
        statements+=("$type a[5][4] = $values; save a \"$count.npy\"")
        for format in npy csv tsv txt; do
            statements+=("save a \"a.$format\"; $type b[5][4] = file(\"a.$format\")"
                "save b \"$count-$format.npy\"")
        done
    done
    play "${statements[@]}"
    assert_status 0
    for copy in *-*.npy; do cmp "$copy" "${copy%-*}.npy"; done
}

@test "a .npy file may be big-endian, column-major, boolean or of another type" {
    npy big.npy '>i2' False '(2,)' '\x01\x00\xff\xfe'
    npy column.npy '|u1' True '(2, 3)' '\x01\x04\x02\x05\x03\x06'
    npy bool.npy '|b1' False '(2,)' '\x01\x00'
    npy single.npy '<f4' False '()' '\x00\x00\xc0\x3f'
    record 'int a[2] = file("big.npy"); float b[2][3] = file("column.npy")' \
        'int c[] = file("bool.npy"); double d[1] = file("single.npy"); int e[6] = file("column.npy")' \
        'show a, b, c, d, e'
    assert_shown '256,-2 1,2,3,4,5,6 1,0 1.5 1,2,3,4,5,6'
}

@test "a table gives the same numbers however it was saved" {
    forms=('1.5,2\n-3,4000\n' '\xef\xbb\xbf1.5,2\r\n-3,4000\r\n' '1.5,2\r-3,4000' '1,5;2\n-3;4000\n'
        '1.5\t2\n-3\t4000\n' ' 1.5   2\n\n-3 4e3\n\n' 'Run 7\nx,y\n"1.5","2"\n,\n"-3","4000"\n'
        '# x y\n1.5, +2,\n-3, 4000, # last\n' '1.5\n2\n-3\n4000\n' '```csv\n1.5,2\n-3,4000\n```\n')
    statements=()
    for i in "${!forms[@]}"; do
        printf '%b' "${forms[i]}" >"$i.CSV"
        statements+=("float m[2][2] = file(\"$i.CSV\"); show m")
    done
    record "${statements[@]}"
    assert_shown "$(printf '1.5,2,-3,4000\n%.0s' "${forms[@]}" | paste -sd ' ')"
}

@test "every .npy that NumPy writes loads, or is refused with the cause" {
    for python in python3 /usr/bin/python3 ''; do
        [ -n "$python" ] || skip 'NumPy is not installed'
        "$python" -c 'import numpy' 2>/dev/null && break
    done
    "$python" "$BATS_TEST_DIRNAME/data/write-npy"
    run --separate-stderr "$CUDALEARN" run all.cul --backend sim --format json
    assert_status 0
    jq -c '.values // empty' <<<"$output" | diff - wanted
    [ "$(wc -l <wanted)" -eq 720 ]
    refuses 'int a[1] = 0' \
        'int b[] = file("complex.npy")' 'complex numbers' \
        'int b[] = file("records.npy")' 'records with named fields' \
        'int b[] = file("objects.npy")' 'Python objects' \
        'int b[] = file("strings.npy")' 'strings' \
        'int b[] = file("dates.npy")' 'times' \
        'int b[] = file("long.npy")' 'long doubles' \
        'int b[] = file("none.npy")' 'no elements' \
        'int b[] = file("archive.npy")' 'not a .npy file'
}

@test "a line that may be a lost value is refused, unless the array's size settles it" {
    printf 'about 1.5\n2\n3\n' >word.csv
    printf 'mass\n1.5kg\n2\n3\n' >unit.csv
    printf '\xef\xbc\x91\n2\n3\n' >wide.csv
    printf '1kg,2kg\n3,4\n' >row.csv
    printf '1\n\n2\n3\n' >gap.csv
    printf 'x\n\n2\n3\n' >first.csv
    printf '1\n2\n""\n' >quoted.csv
    printf '1,2,3\n4,5,\n6,7,8\n' >end.csv
    refuses 'int a[1] = 0' \
        'float b[] = file("word.csv")' '`about 1.5` could be a heading or a mistyped number' \
        'float b[3] = file("unit.csv")' '`1.5kg` could be' \
        'float b[] = file("wide.csv")' 'could be a heading' \
        'float b[][2] = file("row.csv")' '`1kg,2kg` could be' \
        'float b[] = file("gap.csv")' 'could be a missing value' \
        'float b[] = file("first.csv")' 'could be a missing value' \
        'float b[] = file("quoted.csv")' 'could be a missing value' \
        'float b[] = file("end.csv")' 'the last column is empty'
    assert_events 'select(.event == "error") | .line' '1 2 1 1 2 2 3 2'
    record 'float a[2] = file("word.csv"), b[3] = file("gap.csv"); show a, b'
    assert_shown '2,3 1,2,3'
}

@test "ordinary headings, spacing and lists raise no doubt" {
    forms=('Run 7\n""\nco2_ppm\n1\n2\n-3\n\n\n' '1\r\r\n2\r\r\n-3\r\r\n' '# 7\n1\n# so far\n2\n\xe2\x88\x923\n'
        'Sensor 1,Sensor 2,Sensor 3\n\n1,2,-3\n' '1, 2,\n-3,\n' '1 2\n\n-3\n' '1\n  \n2\n-3\n')
    statements=()
    for i in "${!forms[@]}"; do
        printf '%b' "${forms[i]}" >"$i.csv"
        statements+=("float a[] = file(\"$i.csv\"); show a")
    done
    record "${statements[@]}"
    assert_shown "$(printf '1,2,-3\n%.0s' "${forms[@]}" | paste -sd ' ')"
}

@test "a file that is damaged, doubtful or does not fit is refused" {
    npy short.npy '<i4' False '(3,)' '\x01\x00\x00\x00'
    npy complex.npy '<c8' False '(1,)' ''
    npy huge.npy '<i4' False '(99999999999,)' ''
    npy wide.npy '|u1' False '(1, 2)' '\x01\xc8'
    echo '1,2' >text.npy
    printf '1,2\n3,x\n' >word.csv
    printf '1,,2\n' >gap.csv
    printf '#DIV/0!,2\n3,4\n' >error.csv
    printf 'x\nn/a\n1\n' >missing.csv
    printf '"1,234"\n' >thousands.csv
    printf '1.5\n' >fraction.txt
    printf '1\x002\x00' >utf16.txt
    : >empty.txt
    refuses 'int a[1] = 0' \
        'int b[3] = file("short.npy")' 'ends after 1 of its 3 elements' \
        'int b[1] = file("complex.npy")' 'complex numbers' \
        'int b[1] = file("huge.npy")' 'too large' \
        'int b[2][1] = file("wide.npy")' 'do not fit int b[2][1]' \
        'int b[3] = file("wide.npy")' 'holds 2 numbers' \
        'char b[2] = file("wide.npy")' '200, which does not fit' \
        'int b[2] = file("text.npy")' 'not a .npy file' \
        'int b[] = file("word.csv")' '`x` in column 2' \
        'int b[] = file("gap.csv")' 'column 2 is empty' \
        'int b[] = file("error.csv")' '`#DIV/0!` in column 1' \
        'int b[] = file("missing.csv")' '`n/a` in column 1' \
        'float b[] = file("thousands.csv")' 'a fraction or thousands' \
        'int b[] = file("fraction.txt")' '1.5 in column 1 does not fit' \
        'int b[] = file("utf16.txt")' 'UTF-16' \
        'int b[] = file("empty.txt")' 'holds no numbers' \
        'int b[] = file("absent.csv")' 'cannot read absent.csv' \
        'save a "a.bin"' '.npy, .tsv, .csv, .txt or .png' \
        'save a "absent/a.npy"' 'cannot write absent/a.npy'
    assert_events 'select(.file == "word.csv") | .line' 2
}

@test "saving elements that were never written is a warning" {
    play 'float c[4]; c[0] = 1' 'save c "c.npy"'
    assert_status 0
    assert_says '3 of the 4 elements of c were never written'
}

@test "one column of decimal commas is read when the size says so, and else refused" {
    printf 'mass\n1,5\n-2,25\n3\n' >named.csv
    printf '1,5\n2,25\n' >plain.csv
    record 'float a[3] = file("named.csv"), b[2] = file("plain.csv"), c[][2] = file("plain.csv")' \
        'int d[] = file("plain.csv"); float e[4] = file("plain.csv"); show a, b, c, d, e'
    assert_shown '1.5,-2.25,3 1.5,2.25 1,5,2,25 1,5,2,25 1,5,2,25'
    refuses 'int a[1] = 0' 'float b[] = file("plain.csv")' 'a decimal comma, or two columns' \
        'int b[] = file("named.csv")' 'a decimal comma'
}

@test "the row labels and numbered columns of pandas are not data" {
    forms=(',x,y\n0,1.5,2\n1,3,4\n' ',0,1\n0,1.5,2\n1,3,4\n' '"","x","y"\n"a",1.5,2\n"b",3,4\n'
        '\tx\ty\n7\t1.5\t2\n9\t3\t4\n' 'Unnamed: 0,x,y\n0,1.5,2\n1,3,4\n' '0,1\n1.5,2\n3,4\n')
    statements=()
    for i in "${!forms[@]}"; do
        printf '%b' "${forms[i]}" >"$i.tsv"
        statements+=("float m[2][2] = file(\"$i.tsv\"); show m")
    done
    record "${statements[@]}" 'float m[] = file("0.tsv"); show m'
    assert_shown "$(printf '1.5,2,3,4\n%.0s' "${forms[@]}" last | paste -sd ' ')"
}

@test "ragged rows, and values too large for their type, are refused" {
    printf '1,2,3\n4,5\n6,7,8,9\n' >ragged.csv
    printf '1,2,3\n4,5\n' >cut.csv
    echo 1e39 >float.txt
    echo 1e999 >double.txt
    echo 18446744073709551616 >high.txt
    echo -9223372036854775809 >low.txt
    npy half.npy '<i4' False '(1,)' '\x00\x00\x01\x00'
    refuses 'int a[1] = 0' 'int b[3][3] = file("ragged.csv")' 'has 2 numbers, but the first row has 3' \
        'int b[] = file("ragged.csv")' 'has 2 numbers' 'int b[] = file("cut.csv")' 'has 2 numbers' \
        'float b[] = file("float.txt")' 'does not fit' 'double b[] = file("double.txt")' 'does not fit' \
        'unsigned long long b[] = file("high.txt")' 'does not fit' \
        'long long b[] = file("low.txt")' 'does not fit' 'half b[] = file("half.npy")' '65536, which'
}

@test "a 16-bit picture keeps its values" {
    python3 - <<'END'
import struct, zlib
def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
with open("deep.png", "wb") as file:
    file.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 3, 1, 16, 0, 0, 0, 0))
               + chunk(b"IDAT", zlib.compress(struct.pack(">BHHH", 0, 1, 1000, 65535)))
               + chunk(b"IEND", b""))
END
    record 'unsigned short a[1][3] = file("deep.png"); float b[1][3] = file("deep.png"); show a, b[0][2]'
    assert_shown '1,1000,65535 255'
    refuses 'int a[1] = 0' 'unsigned char b[1][3] = file("deep.png")' 'is a 16-bit picture'
}

@test "scripts and tables may be UTF-16" {
    printf '\xef\xbb\xbf1.5\t2\r\n' | iconv -f UTF-8 -t UTF-16LE >a.txt
    printf '\xef\xbb\xbffloat a[] = file("a.txt")\r\nshow a\r\n' | iconv -f UTF-8 -t UTF-16BE >s.cul
    run "$CUDALEARN" run s.cul --backend sim --format json
    assert_shown 1.5,2
}
