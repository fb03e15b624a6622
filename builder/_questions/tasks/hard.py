from builder._questions.tasks.predict import questions as predictions

repairs = predictions
