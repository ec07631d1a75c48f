package sample;

import java.io.*;
import java.util.List;

/**
 * Something for a style checker to read, with <b>markup</b> and a {@link List link}.
 *
 * <p>It breaks several rules.
 *
 * @param <T> what it holds
 */
public class Sample<T extends Comparable<T>> {
  enum Size { SMALL, LARGE }

  private static final int limit = 42;

  /** Sums them. @return the sum */
  @SuppressWarnings("unchecked")
  public int sum(List<T> items, Size size) throws IOException {
    int total = 0;
    for (T item : items) if (item != null && total < limit) total += item.hashCode() * 3;
    switch (size) {
      case SMALL: total--;
      default: break;
    }
    try (Reader reader = new StringReader("text")) {
      items.forEach(item -> System.out.println(item + "\u00e9"));
    } catch (RuntimeException ignored) {}
    return total > 0 ? total : -total;
  }
}
