package records;

public final class Store {
    public static void echoText(String text) {
        System.out.println(text);
    }

    public static void storeField(String text) {
        System.out.println("stored " + text);
    }
}
