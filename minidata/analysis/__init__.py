"""What a pipeline does to the order of its data: measured, predicted and explained."""
