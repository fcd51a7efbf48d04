# Only the first such file with any content is read, so this one keeps tests from any other.
default-catalog: default
