street: Mulberry Lane
