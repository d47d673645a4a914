"""The climber for medoids and the sum of squares, where loads are bounded or centres are fixed."""
