"""The methods paragraph of a result. The sentences for each method are in the function that is named after it."""
