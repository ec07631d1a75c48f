export interface Writer {
  write(text: string): void;
}

function storeField(text: string): void {
  console.log(`stored ${text}`);
}

export class ConsoleWriter implements Writer {
  write(text: string): void {
    console.log(text);
  }
}

export class RecordWriter implements Writer {
  write(text: string): void {
    storeField(text);
  }
}
