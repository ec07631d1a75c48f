package records

func StoreField(text string) {
	println("stored", text)
}

func EchoText(text string) {
	println(text)
}
