//! Prints what typical expressions take and what they are charged, to keep the two in step.

use std::time::{Duration, Instant};

use ontide_expr::{Error, Expression, Fact, Host, Reach, SyntaxError, Time, Value};

struct Meter {
    operations: u64,
}

impl Host for Meter {
    fn variable(&mut self, name: &str, _: Reach) -> Result<Option<Value>, Error> {
        Ok(match name {
            "inStock" => Some(Value::Boolean(true)),
            "payment" => Some("card".into()),
            "amount" => Some(Value::Integer(250)),
            "order" => Some(Value::Json(r#"{"price":250,"lines":[{"sku":"a1"},{"sku":"b2"}]}"#.into())),
            _ => None,
        })
    }

    fn set_variable(&mut self, _: &str, _: Value, _: Reach) -> Result<(), Error> {
        Ok(())
    }

    fn remove_variable(&mut self, _: &str, _: Reach) -> Result<(), Error> {
        Ok(())
    }

    fn fact(&mut self, _: Fact) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn now(&self) -> Time {
        Time(0)
    }

    fn random(&mut self) -> u64 {
        0
    }

    fn spend(&mut self, operations: u64) -> Result<(), Error> {
        self.operations += operations;
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let expressions: [Result<Expression, SyntaxError>; 8] = [
        Expression::template("${amount > 100 && payment == 'card'}"),
        Expression::template("${order.price >= 250}"),
        Expression::javascript("inStock == true"),
        Expression::javascript("payment.equals('card')"),
        Expression::javascript("execution.setVariable('total', amount * 2)"),
        Expression::javascript("new Date().getFullYear()"),
        Expression::javascript("for (var i = 0; i < 100; i++) execution.setVariable('i', i)"),
        Expression::javascript("for (var i = 0, sum = 0; i < 1e6; i++) sum += i"),
    ];
    for expression in expressions {
        let expression = expression?;
        let mut meter = Meter { operations: 0 };
        let mut rounds = 0;
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(1) {
            expression.evaluate(&mut meter)?;
            rounds += 1;
        }
        let (time, operations) = (start.elapsed() / rounds, meter.operations / u64::from(rounds));
        println!("{time:>10.1?} {operations:>9} operations  {}", expression.source());
    }
    Ok(())
}
