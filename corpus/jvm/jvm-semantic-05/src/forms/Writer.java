package forms;

public interface Writer<T> {
    void write(T value);

    default void emitText(T value) {
        write(value);
    }
}
