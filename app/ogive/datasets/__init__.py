"""Tables kept on disk, so that data is uploaded once and asked about many times."""
