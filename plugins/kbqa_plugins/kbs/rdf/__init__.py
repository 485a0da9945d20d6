"""What the RDF backends share."""
