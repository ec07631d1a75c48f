package records;

public final class Journal {
    public static final String NAME = openJournal();

    private static String openJournal() {
        Store.storeField("opened");
        return "journal";
    }
}
