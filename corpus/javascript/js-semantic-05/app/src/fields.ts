function storeField(text: string): void {
  console.log(`stored ${text}`);
}

abstract class Field {
  set value(text: string) {
    this.changed(text.trim());
  }

  protected abstract changed(text: string): void;
}

export class StoredField extends Field {
  protected changed(text: string): void {
    storeField(text);
  }
}
