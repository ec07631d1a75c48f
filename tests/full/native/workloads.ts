/** What Debian's programs are given to do while their execution is recorded. */

interface Workload {
  program: string;
  /** The arguments of each run, in a folder that holds `FILES`. `{}` stands for that folder. */
  runs: readonly (readonly string[])[];
  /** The least share of all functions, libraries included, that must be proven unreached. */
  unreached?: number;
  /** Objects that it loads by a computed name, and their own libraries. */
  plugIns?: RegExp;
}

const RECORDS = Array.from({ length: 400 }, (_, id) => ({ id, name: `café ${id ** 3}`, tags: [id % 7, `t${id % 3}`] }));

export const FILES = {
  "data.json": JSON.stringify(RECORDS),
  "tree/data.txt": RECORDS.map(({ id, name }) => `${id},${name}\n`).join(""),
  "build.ninja": "rule copy\n  command = cp $in $out\nbuild copy.txt: copy tree/data.txt\nbuild all: phony copy.txt\n",
};

export const WORKLOADS: readonly Workload[] = [
  {
    program: "xz",
    unreached: 0.45,
    runs: [
      ["-vk", "-T2", "--block-size=4096", "--check=sha256", "--x86", "--lzma2=preset=1", "data.json"],
      ["--list", "-vv", "data.json.xz"],
      ["--decompress", "--stdout", "data.json.xz"],
    ],
  },
  {
    program: "jq",
    unreached: 0.45,
    runs: [
      [
        "--sort-keys",
        `group_by(.tags[0]) | map({n: length, root: (map(.id) | add | sqrt), name: (.[0].name | gsub("[0-9]+"; "#")),
           day: (.[0].id * 86400 | todate), row: (.[0].tags | @csv | @base64), bad: (try error("no") catch .)})`,
        "data.json",
      ],
    ],
  },
  {
    program: "curl",
    plugIns: /\/sasl2\/|\/libdb-/,
    runs: [["--disable", "--verbose", "--write-out", "%{json}", "--output", "fetched", "file://{}/data.json"]],
  },
  {
    program: "git",
    runs: [
      ["init", "--quiet"],
      ["add", "."],
      ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "maintenance.auto=false", "commit", "-m", "Add"],
      ["log", "--stat", "--patch", "--perl-regexp", "--grep=^A\\w+"],
    ],
  },
  {
    program: "sqlite3",
    runs: [
      [
        "-box",
        "test.db",
        "create table t(id integer primary key, name text)",
        ".import --csv tree/data.txt t",
        "create virtual table words using fts5(name); insert into words select name from t",
        "select count(*) from words where words match 'café'",
        "select json_object('id', id), sum(id) over (order by name) from t where name like '%1' limit 5; vacuum",
      ],
    ],
  },
  {
    program: "tar",
    runs: [
      ["--create", "--acls", "--xattrs", "--sort=name", "--file=tree.tar", "tree"],
      ["--extract", "-vv", "--transform=s/^tr\\(e*\\)/\\1/", "--file=tree.tar"],
    ],
  },
  {
    // Not PIE, and an interpreter built on tables of pointers and computed jumps.
    program: "python3",
    plugIns: /\/lib-dynload\/|\/libffi\./,
    runs: [
      ["-I", "-S", "-c", "import re; print(sorted(re.findall(r'\\d+', open('data.json').read()), key=int)[-3:])"],
      ["-I", "-S", "-c", "import ctypes; ctypes.CDLL(None).strfry(ctypes.create_string_buffer(b'text'))"],
    ],
  },
  {
    // Its modules lie several folders below those that it names.
    program: "perl",
    plugIns: /\/auto\//,
    runs: [["-MPOSIX", "-MTime::HiRes=clock_getres", "-e", "print clock_getres(0), strftime('%c', gmtime)"]],
  },
  {
    // C++.
    program: "ninja",
    runs: [
      ["-d", "stats"],
      ["-t", "graph"],
    ],
  },
];
