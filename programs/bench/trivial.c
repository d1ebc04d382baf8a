// Start-up and shut-down alone.
int main(void) { return 0; }
