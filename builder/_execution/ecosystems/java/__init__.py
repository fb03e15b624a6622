"""What Maven and Gradle share: once they have said how they build, javac does the rest."""
