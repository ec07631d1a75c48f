/**
 * A Go program with vendored modules, so that it builds without a network. An `// expect:` comment gives what an
 * advisory on the function of that line must get: its outcome, and the reason for one that is undecided.
 */
import { outputOf } from "../native/binutils.ts";

const LIB = `package lib

import (
	"reflect"
)

var Count int

//go:noinline
func touch(n int) int { Count += n; return Count } // expect: reachable

func init() { touch(1) }

//go:noinline
func Called() { touch(2) } // expect: reachable

func Inlined() { touch(3) } // expect: reachable

func Unused() { onlyFromUnused() } // expect: absent

//go:noinline
func onlyFromUnused() { touch(4) } // expect: absent

func Generic[T any](items []T) { touch(len(items)) } // expect: reachable

func UnusedGeneric[T any](items []T) { touch(len(items) + 1) } // expect: absent

type List[T any] struct{ items []T }

//go:noinline
func (l *List[T]) Push(item T) { l.items = append(l.items, item) } // expect: reachable

func (l *List[T]) clear() { touch(5); l.items = nil } // expect: absent

type Runner interface{ Run() }

type Job struct{ n int }

func (j Job) Run() { touch(j.n) } // expect: reachable

func (j *Job) Stop() { touch(-j.n) } // expect: reachable

func (j *Job) Bound() { touch(j.n + 1) } // expect: reachable

func (j *Job) ByName() { touch(j.n + 2) } // expect: conditionally_reachable reflection

func (j *Job) hidden() { touch(j.n + 3) } // expect: absent

//go:noinline
func Use(r Runner) { r.Run() } // expect: reachable

//go:noinline
func Reflect(value any, name string) { // expect: reachable
	reflect.ValueOf(value).MethodByName(name).Call(nil)
}

var Table = map[string]func(){"a": fromMap}

var Slice = []func(){fromSlice}

func fromMap() { touch(7) } // expect: reachable

func fromSlice() { touch(8) } // expect: reachable

func Deferred() { touch(9) } // expect: reachable

func Concurrent(done chan int) { done <- touch(10) } // expect: reachable

type Inner struct{ n int }

//go:noinline
func (i *Inner) promoted() { touch(i.n) } // expect: reachable

type Outer struct {
	Inner
	Callback func()
}

var Kept *Outer

func Promote() { Kept = &Outer{}; Kept.promoted() } // expect: reachable
`;

const MAIN = `package main

import (
	"example.com/constants"
	"example.com/dotted.v2"
	"example.com/forked"
	"example.com/lib"
	"example.com/lib/closures"
	"example.com/lib/pushed"
	"example.com/local"
)

var name = "ByName"

//go:noinline
func stop(value any) { value.(interface{ Stop() }).Stop() }

//go:noinline
func call(f func()) { f() }

func main() {
	defer lib.Deferred()
	lib.Called()
	lib.Inlined()
	lib.Generic([]string{name})
	new(lib.List[int]).Push(constants.Limit)
	job := &lib.Job{}
	lib.Use(*job)
	stop(job)
	call(job.Bound)
	lib.Reflect(job, name)
	call(closures.Maker())
	lib.Table["a"]()
	lib.Slice[0]()
	done := make(chan int)
	go lib.Concurrent(done)
	<-done
	lib.Promote()
	dotted.Used()
	forked.Used()
	local.Used()
	pushed.Call()
}
`;

const small = (name: string, unused: string): string => `package ${name}

var count int

//go:noinline
func Used() { count++ } // expect: reachable

func Unused() { count-- } // expect: ${unused}
`;

/** Once inlined, the function leaves nothing but its closure. */
const CLOSURES = `package closures

var count int

func Maker() func() { return func() { count++ } } // expect: *
`;

const PUSHED = `package pushed

import _ "unsafe"

var count int

//go:linkname Renamed example.com/lib.elsewhere
//go:noinline
func Renamed() { count++ } // expect: conditionally_reachable renamed-function

//go:noinline
func Call() { Renamed() } // expect: reachable
`;

const MODULES = ["constants", "dotted.v2", "forked", "lib", "local"].map((name) => `example.com/${name}`);
const REPLACED: Record<string, string> = {
  "example.com/forked": "example.org/fork v1.5.0",
  "example.com/local": "./local",
};
const replacements = Object.entries(REPLACED).map(([path, by]) => `${path} => ${by}\n`);

export const FILES: Record<string, string> = {
  "go.mod": [
    "module example.com/app\n\ngo 1.18\n\n",
    ...MODULES.map((path) => `require ${path} v1.2.3\n`),
    ...replacements.map((line) => `replace ${line}`),
  ].join(""),
  "main.go": MAIN,
  "vendor/modules.txt": [
    ...MODULES.map((path) => {
      const packages = path === "example.com/lib" ? `${path}\n${path}/closures\n${path}/pushed` : path;
      return `# ${path} v1.2.3${REPLACED[path] ? ` => ${REPLACED[path]}` : ""}\n## explicit; go 1.18\n${packages}\n`;
    }),
    ...replacements.map((line) => `# ${line}`),
  ].join(""),
  "vendor/example.com/constants/constants.go": "package constants\n\nconst Limit = 3\n",
  "vendor/example.com/dotted.v2/dotted.go": small("dotted", "absent"),
  "vendor/example.com/forked/forked.go": small("forked", "no_analysis not-located"),
  "vendor/example.com/lib/closures/closures.go": CLOSURES,
  "vendor/example.com/lib/lib.go": LIB,
  "vendor/example.com/lib/pushed/pushed.go": PUSHED,
  "vendor/example.com/local/local.go": small("local", "no_analysis not-located"),
};

/** The functions that have an expectation. `*` is anything but a proof. */
export const EXPECTED = Object.entries(FILES).flatMap(([file, text]) =>
  text.split("\n").flatMap((source, index) => {
    const [, receiver, name, expected] =
      /^func (?:\(\w+ \*?(\w+)[^)]*\) )?(\w+).*\/\/ expect: (.*)$/.exec(source) ?? [];
    if (!name || !expected) return [];
    const path = file.slice("vendor/".length);
    const importPath = path.slice(0, path.lastIndexOf("/"));
    return [{ place: `${path}:${index + 1}`, importPath, name: receiver ? `${receiver}.${name}` : name, expected }];
  }),
);

export function go(folder: string, args: readonly string[], env: Record<string, string> = {}): Promise<string> {
  return outputOf(["go", ...args], {
    cwd: folder,
    env: { GOTOOLCHAIN: "local", GOPROXY: "off", GOFLAGS: "-buildvcs=false", CGO_ENABLED: "0", ...env },
  });
}
