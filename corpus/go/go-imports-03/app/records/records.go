package records

func StoreField(text string) {
	println("stored", text)
}
