#include <doctest/doctest.h>

// The linker takes this one only for a program that has no main of its own.
int main(int count, char** arguments) { return doctest::Context(count, arguments).run(); }
