export interface Field {
  name: string;
  text: string;
}

export function storeField(field: Field): void {
  console.log(`stored ${field.text}`);
}
