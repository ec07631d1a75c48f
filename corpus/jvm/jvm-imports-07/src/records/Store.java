package records;

public final class Store {
    public static final int LIMIT = 32;

    public static void storeField(String text) {
        System.out.println("stored " + text);
    }
}
