/* The library that holds the sink. */
int printf(const char *, ...);
char *strcpy(char *, const char *);

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}
