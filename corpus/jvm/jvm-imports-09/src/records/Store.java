package records;

public final class Store implements forms.Writer {
    @Override
    public void write(String text) {
        storeField(text);
    }

    public static void storeField(String text) {
        System.out.println("stored " + text);
    }
}
