package forms;

public final class EchoWriter implements Writer {
    @Override
    public void write(String text) {
        System.out.println(text);
    }
}
