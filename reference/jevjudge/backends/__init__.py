"""The backends behind a Classifier. Each turns a state and questions into a Decision."""
