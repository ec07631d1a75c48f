package forms;

public interface Writer {
    void write(String text);
}
