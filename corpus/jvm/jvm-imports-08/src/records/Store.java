package records;

public final class Store {
    public static void storeField(String text) {
        System.out.println("stored " + text);
    }
}
