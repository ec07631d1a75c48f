package records

//go:generate cp store.go.template store.go

func EchoText(text string) {
	println(text)
}
