package forms;

public final class Forms {
    public static void submitForm(String text) {
        System.out.println(text.toUpperCase());
    }
}
