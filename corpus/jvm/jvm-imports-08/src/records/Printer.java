package records;

public final class Printer {
    public static void echoText(String text) {
        System.out.println(text);
    }
}
