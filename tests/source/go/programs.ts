/**
 * Go programs that compile and run, with the expected outcomes beside the code. Every function that is expected to be
 * reachable does run, which lets real coverage referee these labels.
 */

const MODULE = "module example.com/app\n\ngo 1.26\n";

export const program = (body: string, others: Record<string, string> = {}): Record<string, string> => ({
  "go.mod": MODULE,
  "main.go": `package main\n${body}`,
  ...others,
});

export const PROGRAMS: Record<string, Record<string, string>> = {
  "static calls, closures, go and defer": program(`
func main() { // expect: reachable
	defer last()
	done := make(chan bool)
	go work(done)
	<-done
	shadowed := func() {} // expect: reachable
	shadowed()
	apply(passed)
	for range each {
	}
}
func last() {} // expect: reachable
func work(done chan bool) { done <- true } // expect: reachable
func apply(f func()) { f() }
func passed() {} // expect: reachable
func each(yield func() bool) { yield() } // expect: reachable
func shadowed() {} // expect: present_unreached
func dead() { // expect: present_unreached
	func() { deeper() }() // expect: present_unreached
}
func deeper() { dead() } // expect: present_unreached
`),

  "initialisers and the forms of import": program(
    `
import (
	. "example.com/app/dotted"
	_ "example.com/app/driver"
	other "example.com/app/renamed"
	"example.com/app/v2"
)
var eager = compute()
var used, unused = map[string]func(){"a": inUsed}, 1
var idleTable = []func(){inIdle}
var _ = registered()
func init() { first() }
func init() { second() }
func main() { Bare(); other.Named(); clause.Run(); used["a"]() }
func compute() int { return 1 } // expect: reachable
func registered() bool { return true } // expect: reachable
func first() {} // expect: reachable
func second() {} // expect: reachable
func inUsed() {} // expect: reachable
func inIdle() {} // expect: present_unreached
`,
    {
      "dotted/a.go":
        "package dotted\nfunc Bare() {} // expect: reachable\nfunc Spare() {} // expect: present_unreached\n",
      "driver/a.go": "package driver\nfunc Open() {} // expect: present_unreached\n",
      "driver/b.go": "package driver\nfunc init() {} // expect: reachable\n",
      "renamed/a.go": "package renamed\nfunc Named() {} // expect: reachable\n",
      "v2/a.go": "package clause\nfunc Run() {} // expect: reachable\n",
      "never/a.go": "package never\nfunc init() {} // expect: present_unreached\n",
      "main_test.go": "package main\nfunc init() {} // expect: present_unreached\n",
      "gen.go": "//go:build ignore\n\npackage main\nfunc main() {} // expect: present_unreached\n",
    },
  ),

  "interfaces need both a value and a call": program(`
type shape interface { area() int; name() string }
type square struct{}
func (square) area() int { return 1 } // expect: reachable
func (square) name() string { return "" } // expect: present_unreached
type circle struct{}
func (*circle) area() int { return 2 } // expect: present_unreached
func (*circle) name() string { return "" }
var _ shape = (*circle)(nil)
type concrete struct{}
func (concrete) area() int { return 3 } // expect: present_unreached
func (concrete) name() string { return "" } // expect: reachable
type partial struct{}
func (partial) area() int { return 4 } // expect: present_unreached
var kept any
func main() {
	var s shape = square{}
	s.area()
	concrete{}.name()
	kept = partial{}
	switch s.(type) {
	case *circle:
	}
}
`),

  "every way into an interface": program(`
type I interface{ M() }
${[..."abcdefghijklmnopqrs"].map((name) => `type ${name} int\nfunc (${name}) M() {} // expect: reachable`).join("\n")}
type holder struct { first, second I }
const ( c0 k = iota; c1 )
var global I = l(0)
var inferred = map[string]m{"": 0}
func returned() I { return a(0) }
func pair() (b, error) { return 0, nil }
func named() (result I, err error) { result, err = pair(); return }
func two() (n, n) { return 0, 0 }
func all(values ...I) { for _, v := range values { v.M() } }
func main() {
	second, _ := named()
	channel := make(chan I, 1)
	channel <- c(0)
	keyed := map[I]bool{}
	keyed[d(0)] = true
	var ranged I
	for _, ranged = range []e{0} {
	}
	held := []*holder{{f(0), nil}, {second: g(0)}}
	held[0].second = h(0)
	zero, _ := any(nil).(i)
	list := append([]I{}, returned(), second, <-channel, ranged, held[0].first, held[0].second, held[1].second, zero, I(j(0)), c1, global, inferred[""])
	for key := range keyed { list = append(list, key) }
	all(list...)
	all(two())
	pointer := new(I)
	*pointer = 1 + o(0)<<2
	var count p = 1
	for turn := range count { all(turn) }
	all(*pointer, max(1, q(0)), *new(r(1)))
	defer func() { recover().(I).M() }()
	panic(s(0))
}
`),

  "embedding, aliases, method values and expressions": program(`
type base struct{}
func (base) Promoted() {} // expect: reachable
func (base) Hidden() {} // expect: present_unreached
func (*base) Value() {} // expect: reachable
func (base) Expression() {} // expect: reachable
type outer struct { *base; next *outer }
func (outer) Hidden() {} // expect: reachable
type alias = outer
func (alias) Aliased() {} // expect: reachable
type reader interface{ read() }
type inner struct{}
func (inner) read() {} // expect: reachable
type wrapper struct{ reader }
func (wrapper) close() {} // expect: reachable
type left struct{}
func (left) l() {} // expect: reachable
type right struct{}
func (right) r() {} // expect: reachable
func main() {
	o := &outer{base: &base{}}
	o.next = o
	o.next.Promoted(); o.Hidden(); o.Aliased()
	value, expression := o.Value, base.Expression
	value(); expression(base{})
	var both interface { reader; close() } = wrapper{inner{}}
	both.read(); both.close()
	var joined interface { l(); r() } = struct { left; right }{}
	joined.l(); joined.r()
}
`),

  generics: program(`
import ( "slices"; "sync"; "sync/atomic"; "unsafe" )
type runner interface{ run() }
${[..."abcdefghi"].map((name) => `type ${name} struct{}\nfunc (${name}) run() {} // expect: reachable`).join("\n")}
type spare struct{}
func (spare) run() {} // expect: present_unreached
func each[T runner](items []T) { for _, item := range items { item.run() } }
func zero[T runner]() *T { var value T; value.run(); return &value }
func one[T runner](value T) { value.run() }
func core[T h]() { var value T; any(value).(runner).run() }
type box[T any] struct{ value T }
func (b *box[T]) get() T { return b.value } // expect: reachable
func (b *box[T]) set(T) {} // expect: present_unreached
type owner struct { inner box[c]; shared atomic.Pointer[d] }
func main() {
	each([]a{{}})
	_ = *zero[b]()
	var o owner
	o.inner.get().run()
	o.shared.Store(&d{})
	o.shared.Load().run()
	var inferred func(e) = one
	inferred(e{})
	for _, item := range slices.Clone([]f{{}}) { item.run() }
	sync.OnceValue(func() g { return g{} })().run()
	core()
	unsafe.Slice(new(i), 1)[0].run()
	_ = spare{}
}
`),

  "the standard library calls through its interfaces": program(`
import ( "encoding/json"; "errors"; "fmt"; "io"; "sort" )
type printed struct{ Inner nested }
type nested int
func (nested) String() string { return "" } // expect: reachable
func (nested) Other() {} // expect: present_unreached
type quiet int
func (quiet) String() string { return "" } // expect: present_unreached
type decoded struct{}
func (*decoded) UnmarshalJSON([]byte) error { return nil } // expect: reachable
type failure struct{}
func (failure) Error() string { return "" } // expect: reachable
func (failure) Unwrap() error { return nil } // expect: reachable
func (failure) Len() int { return 0 } // expect: present_unreached
type source struct{}
func (source) Read([]byte) (int, error) { return 0, io.EOF } // expect: reachable
func main() {
	fmt.Sprint(printed{}, failure{})
	_ = quiet(1)
	var target struct{ Field *decoded }
	json.Unmarshal([]byte(\`{"Field": 1}\`), &target)
	errors.Is(failure{}, io.EOF)
	io.ReadAll(source{})
	sort.Slice([]int{2, 1}, func(i, j int) bool { return i < j }) // expect: reachable
}
`),

  "reflection on a known type": program(`
import ( "os"; "reflect" )
type service struct{}
func (service) Chosen() {} // expect: conditionally_reachable
func (service) hidden() {} // expect: present_unreached
type other struct{}
func (other) Named() {} // expect: reachable
func (other) Spare() {} // expect: present_unreached
func byName(value any) { reflect.ValueOf(value).MethodByName("Named").Call(nil) }
func Plain() {} // expect: present_unreached
func main() {
	value := reflect.ValueOf(service{})
	value.MethodByName("Chosen" + os.Getenv("NOTHING")).Call(nil)
	byName(other{})
}
`),

  "reflection on any value": program(`
import "reflect"
type service struct{}
func (service) First() *result { return nil } // expect: conditionally_reachable
type result struct{}
func (*result) Second() {} // expect: conditionally_reachable
type concrete struct{}
func (concrete) Spare() {} // expect: present_unreached
func call(value any) {
	find := reflect.ValueOf(value).Method
	find(0).Call(nil)[0].Method(0).Call(nil)
}
func main() { call(service{}); _ = concrete{} }
`),

  "a template reaches its data": program(`
import ( "fmt"; "io"; "text/template" )
type page struct{ Author author }
type author struct{}
func (author) Initials() string { return "" } // expect: conditionally_reachable
type unrelated struct{}
func (unrelated) Initials() string { return "" } // expect: present_unreached
func main() {
	fmt.Sprint(unrelated{})
	template.Must(template.New("").Parse("{{.Author.Initials}}")).Execute(io.Discard, page{})
}
`),

  "a template's functions may give it anything": program(`
import ( "io"; "text/template" )
type made struct{}
func (made) Show() string { return "" } // expect: conditionally_reachable
func main() {
	functions := template.FuncMap{"make": func() made { return made{} }}
	template.Must(template.New("").Funcs(functions).Parse("{{make.Show}}")).Execute(io.Discard, 1)
}
`),

  "types and methods that differ by platform": program(
    `
type both interface { open(); shut() }
type file struct{ handle }
func (file) shut() {} // expect: reachable
type fallback struct{}
func (fallback) sync() {} // expect: reachable
type disk struct{ fallback }
func main() {
	var f both = file{}
	f.open(); f.shut()
	disk{}.sync()
	start()
}
func shared() {} // expect: conditionally_reachable
`,
    {
      "a_linux.go":
        "package main\ntype handle int\nfunc (handle) open() {} // expect: reachable\nfunc start() {} // expect: reachable\n",
      "a_windows.go": `package main
type handle struct{}
func (handle) open() {} // expect: conditionally_reachable
func (disk) sync() {} // expect: conditionally_reachable
func start() { shared() } // expect: conditionally_reachable
func spare() {} // expect: present_unreached
`,
    },
  ),

  "//go:linkname": program(
    `
import ( _ "unsafe"; _ "example.com/app/secret" )
//go:linkname pulled example.com/app/secret.hidden
func pulled()
//go:linkname method example.com/app/secret.(*T).method
func method(*int)
//go:linkname idle example.com/app/secret.spare
func idle()
func main() { pulled(); method(nil) }
`,
    {
      "secret/a.go": `package secret
type T int
func hidden() {} // expect: conditionally_reachable
func (*T) method() {} // expect: conditionally_reachable
func spare() {} // expect: present_unreached
`,
    },
  ),

  cgo: program(
    `
// void run(void);
import "C"
//export callback
func callback() {} // expect: conditionally_reachable
func spare() {} // expect: present_unreached
func main() { C.run() }
`,
    { "run.c": "extern void callback(void);\nvoid run(void) { callback(); }\n" },
  ),

  assembly: program(
    `
func jump()
func target() {} // expect: conditionally_reachable
func spare() {} // expect: present_unreached
func main() { jump() }
`,
    { "jump.s": '#include "textflag.h"\nTEXT ·jump(SB),NOSPLIT,$0-0\n\tJMP ·target(SB)\n' },
  ),
};
